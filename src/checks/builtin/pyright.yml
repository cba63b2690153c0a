roles: [types]
ecosystem: python
commands: [pyright, basedpyright]
never: [--watch, -w, --verifytypes, --createstub]
extensions: [py, pyi]
configs: [pyrightconfig.json]
sections: [[pyproject.toml, "[tool.pyright"]]
packages: [pyright]
usual: [run: pyright]
hooks: { pyright: pyright }
actions: { jakebailey/pyright-action: pyright }
selects: [-p=, --project=]
strict: [--warnings]
drops: [--outputjson, --verbose, --stats]
reports: --outputjson
format: pyright-json
unresolved: 'Import \\"(\w+)[\w.]*\\" could not be resolved'
hook_files: \.pyi?$
sample:
  command: "pyright --outputjson"
  exit: 1
  stdout: |2
    {
        "version": "1.1.414",
        "time": "1798589231841",
        "generalDiagnostics": [
            {
                "file": "/shop/cart.py",
                "severity": "error",
                "message": "Type \"Literal['1']\" is not assignable to declared type \"int\"\n  \"Literal['1']\" is not assignable to \"int\"",
                "range": {
                    "start": {
                        "line": 0,
                        "character": 13
                    },
                    "end": {
                        "line": 0,
                        "character": 16
                    }
                },
                "rule": "reportAssignmentType"
            }
        ],
        "summary": {
            "filesAnalyzed": 1,
            "errorCount": 1,
            "warningCount": 0,
            "informationCount": 0,
            "timeInSec": 1.044
        }
    }
  finds: ["/shop/cart.py:1"]
