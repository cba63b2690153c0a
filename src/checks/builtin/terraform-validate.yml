roles: [types]
ecosystem: terraform
commands: [terraform validate, tofu validate]
stand_in: tofu
extensions: [tf, tofu]
configs: ["*.tf", "*.tofu"]
inputs: [.terraform.lock.hcl]
usual: [run: terraform validate]
drops: [-json]
reports: -json
format: terraform-json
sample:
  command: "tofu validate -json"
  exit: 1
  stdout: |2
    {
      "format_version": "1.0",
      "valid": false,
      "error_count": 2,
      "warning_count": 0,
      "diagnostics": [
        {
          "severity": "error",
          "summary": "Reference to undeclared input variable",
          "detail": "An input variable with the name \"rate\" has not been declared. This variable can be declared with a variable \"rate\" {} block.",
          "range": {
            "filename": "outputs.tf",
            "start": {
              "line": 2,
              "column": 11,
              "byte": 26
            },
            "end": {
              "line": 2,
              "column": 19,
              "byte": 34
            }
          },
          "snippet": {
            "context": "output \"rate\"",
            "code": "  value = var.rate",
            "start_line": 2,
            "highlight_start_offset": 10,
            "highlight_end_offset": 18,
            "values": []
          }
        },
        {
          "severity": "error",
          "summary": "Reference to undeclared input variable",
          "detail": "An input variable with the name \"gone\" has not been declared. This variable can be declared with a variable \"gone\" {} block.",
          "range": {
            "filename": "legacy.tf",
            "start": {
              "line": 2,
              "column": 13,
              "byte": 27
            },
            "end": {
              "line": 2,
              "column": 21,
              "byte": 35
            }
          },
          "snippet": {
            "context": "output \"old\"",
            "code": "  value =   var.gone",
            "start_line": 2,
            "highlight_start_offset": 12,
            "highlight_end_offset": 20,
            "values": []
          }
        }
      ]
    }
  finds: ["legacy.tf:2", "outputs.tf:2"]
