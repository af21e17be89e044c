subdir('llvm')
subdir('quick')
