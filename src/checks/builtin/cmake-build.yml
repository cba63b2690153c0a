roles: [types]
ecosystem: c
commands: [cmake]
requires: [--build]
never: [install]
needs_steps: ['cmake .*(?:-B|-S|--preset)']
extensions: [c, h, cc, cpp, cxx, hh, hpp, hxx, cu, m, mm, in, cmake]
configs: [CMakeLists.txt]
inputs: [CMakePresets.json]
usual:
  - when: '(?im)^\s*project\s*\('
    except: '(?i)enable_testing|include\s*\(\s*CTest'
    steps: [cmake -S . -B build]
    run: cmake --build build
writes: true
emits: true
stops_task: true
format: build
sample:
  command: "cmake --build build"
  exit: 2
  stdout: |2
    [ 50%] Building C object CMakeFiles/adds.dir/adds.c.o
  stderr: |2
    /shop/adds.c: In function ‘main’:
    /shop/adds.c:3:25: error: too few arguments to function ‘total’
        3 | int main(void) { return total(3, 4) != 7; }
          |                         ^~~~~
    In file included from /shop/adds.c:1:
    /shop/cart.h:1:12: note: declared here
        1 | static int total(int a, int b, int c) { return a + b; }
          |            ^~~~~
    gmake[2]: *** [CMakeFiles/adds.dir/build.make:76: CMakeFiles/adds.dir/adds.c.o] Error 1
    gmake[1]: *** [CMakeFiles/Makefile2:83: CMakeFiles/adds.dir/all] Error 2
    gmake: *** [Makefile:91: all] Error 2
  finds: ["/shop/adds.c:3"]
