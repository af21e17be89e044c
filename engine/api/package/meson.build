# The libraries that hosts link, and what is installed with them. Every path in the installed tree is relative,
# so that it can be moved.

library_objects = []
foreach part : [syntax_lib, regexp_lib, engine_lib, api_lib]
  library_objects += part.extract_all_objects(recursive: true)
endforeach

# Debian's static archives are not position-independent, so the shared library takes the shared ones. There is
# only a static asmjit, which needs no more than the wrapper for stderr.
linked_packages = absl_parts + ['icu-i18n', 'icu-uc', 'gmp']
shared_deps = [threads_dep, asmjit_dep, cpp.find_library('double-conversion', static: false)]
foreach name : linked_packages
  shared_deps += dependency(name, static: false)
endforeach

# The API only grows, so this never changes. tests/install/released.c holds it to that.
abi_version = '0'

shared_library_arguments = {
  'sources': files('wrap_stderr.cpp'),
  'objects': library_objects,
  'dependencies': shared_deps,
  # The library stays loaded, since its threads may outlive the last runtime.
  'link_args': ['-Wl,--wrap=stderr,-z,nodelete,--version-script=' + meson.current_source_dir() / 'exports.map'],
  'link_depends': files('exports.map'),
  'version': meson.project_version(),
  'soversion': abi_version,
  'install': true,
}

up_from = {}
foreach folder : ['bindir', 'libdir']
  steps = []
  foreach step : get_option(folder).split('/')
    steps += '..'
  endforeach
  up_from += {folder: '/'.join(steps)}
endforeach

# The shell itself lies in the library folder, where it finds the plugin.
install_symlink('tercel', install_dir: get_option('bindir'),
  pointing_to: up_from['bindir'] / get_option('libdir') / 'tercel')
install_subdir('../include/tercel', install_dir: get_option('includedir'))

facts = {
  'version': meson.project_version(),
  'abi_version': abi_version,
  'lib_to_include': up_from['libdir'] / get_option('includedir'),
  'linked_packages': ' '.join(linked_packages),
}
foreach name : ['tercel.pc', 'tercel-static.pc']
  configure_file(input: name + '.in', output: name, configuration: facts,
    install_dir: get_option('libdir') / 'pkgconfig')
endforeach
cmake_folder = get_option('libdir') / 'cmake/tercel'
configure_file(input: 'tercelConfig.cmake.in', output: 'tercelConfig.cmake', configuration: facts,
  format: 'cmake@', install_dir: cmake_folder)
import('cmake').write_basic_package_version_file(name: 'tercel', version: meson.project_version(),
  compatibility: 'AnyNewerVersion', install_dir: cmake_folder)
