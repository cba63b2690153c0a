roles: [test]
ecosystem: c
commands: [ctest]
never: [-N, --show-only, -D, --dashboard, -S, --rerun-failed]
needs_steps: ['cmake .*(?:-B|-S|--preset)', '--build|\bmake |\bninja\b']
extensions: [c, h, cc, cpp, cxx, hh, hpp, hxx, cu, m, mm, in, cmake]
configs: [CMakeLists.txt]
subsumes: [cmake-build]
usual:
  - when: '(?i)enable_testing|include\s*\(\s*CTest'
    steps: [cmake -S . -B build, cmake --build build]
    run: ctest --test-dir build
selects: [-R=, -E=, -L=, -LE=]
drops: [--stop-on-failure, --output-junit=, --output-on-failure]
checks: --output-on-failure
reports: --output-junit "$STOPGATE_REPORT"
format: build
nothing: No tests were found
sample:
  command: "ctest --test-dir build --output-on-failure --output-junit \"$STOPGATE_REPORT\""
  exit: 8
  report: |2
    <?xml version="1.0" encoding="UTF-8"?>
    <testsuite name="(empty)"
    	tests="2"
    	failures="2"
    	disabled="0"
    	skipped="0"
    	hostname="host"
    	time="0"
    	timestamp="2026-12-30T07:55:31"
    	>
    	<testcase name="known_red" classname="known_red" time="0.00350877" status="fail">
    		<failure message=""/>
    		<system-out></system-out>
    	</testcase>
    	<testcase name="adds_the_prices" classname="adds_the_prices" time="0.00280726" status="fail">
    		<failure message=""/>
    		<system-out></system-out>
    	</testcase>
    </testsuite>
  finds: ["known_red", "adds_the_prices"]
