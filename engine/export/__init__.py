"""Tables, workbooks and reports."""
