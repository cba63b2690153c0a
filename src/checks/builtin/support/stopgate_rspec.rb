# An RSpec formatter that reports each example to stopgate.
require_relative "stopgate_report"

class StopgateFormatter
  RSpec::Core::Formatters.register self, :message, :stop

  def initialize(_output)
    @report = StopgateReport.new
  end

  # RSpec tells of an error outside the examples, such as a file that does not load, only in words.
  def message(notification)
    text = notification.message.strip
    return unless text.start_with?("An error occurred", "While loading")

    @report.add("", text[/while loading (\S+)\.$/i, 1], 1, text)
  end

  def stop(notification)
    notification.examples.each do |example|
      file, line = example.location_rerun_argument.split(/:(?=\d+$)/)
      @report.add(name_of(example), file, line, outcome_of(example.execution_result))
    end
    @report.write
  end

  private

  def name_of(example)
    groups = example.example_group.parent_groups.reverse.map(&:description)
    # An example with no description gets one from its last matcher, which a failure may change.
    [*groups, example.metadata[:description_args].first || "example"].join(" > ")
  end

  def outcome_of(result)
    return { passed: :passed, pending: :skipped }[result.status] unless result.status == :failed

    error = result.exception
    parts = error.respond_to?(:all_exceptions) ? error.all_exceptions : [error]
    parts.map { |part| "#{part.class}: #{part.message.strip}" }.join("\n")
  end
end
