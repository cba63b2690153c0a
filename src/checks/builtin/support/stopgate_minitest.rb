# Reports each Minitest result to stopgate, whichever reporters the project uses.
require_relative "stopgate_report"

module StopgateMinitest
  def record(result)
    file, line = result.source_location
    outcome = result.passed? ? :passed : result.skipped? ? :skipped : stopgate_failure(result)
    stopgate_report.add("#{result.klass}::#{result.name}", file, line, outcome)
    super
  end

  def report
    stopgate_report.write
    super
  end

  private

  def stopgate_report
    @stopgate_report ||= StopgateReport.new
  end

  def stopgate_failure(result)
    errors = result.failures.map(&:error)
    errors.map { |error| "#{error.class}: #{error.message}" }.join("\n")
  end
end

# Ruby loads this file first, and Minitest 6 finds no plugins, so this waits until Minitest is loaded.
TracePoint.new(:end) do |trace|
  next unless Module.instance_method(:name).bind(trace.self).call == "Minitest::CompositeReporter"

  trace.disable
  trace.self.prepend(StopgateMinitest)
end.enable
