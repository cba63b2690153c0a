# Collects the results of one Ruby process, and writes them as JUnit XML for stopgate to read.
# It loads no library, since that could activate another version of a gem than the project's.
class StopgateReport
  def initialize
    @cases = []
  end

  # `outcome` is :passed, :skipped, or the text of a failure.
  def add(name, file, line, outcome)
    body = { passed: "", skipped: "<skipped/>" }.fetch(outcome) do
      "<failure>#{xml(outcome, :text)}</failure>"
    end
    @cases << "<testcase name=#{xml(name)} file=#{xml(file)} line=#{xml(line)}>#{body}</testcase>"
  end

  def write
    file = File.join(ENV.fetch("STOPGATE_REPORTS"), "#{Process.pid}-#{object_id}.xml")
    File.binwrite(file, "<testsuites>#{@cases.join}</testsuites>")
  end

  private

  def xml(value, place = :attr)
    text = value.to_s.dup.force_encoding("UTF-8").scrub
    text.gsub(/\e\[[\d;]*m|[\x00-\x08\x0b-\x1f]/, "").encode(xml: place)
  end
end
