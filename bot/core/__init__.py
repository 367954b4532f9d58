"""What everything else stands on: settings, access, the application's tables, the job runner and logs."""
