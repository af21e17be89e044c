executable('soak', 'soak.cpp', dependencies: [tercel_dep, threads_dep])
