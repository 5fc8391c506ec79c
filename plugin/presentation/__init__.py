"""Results as people see them: log lines, styles and reports."""
