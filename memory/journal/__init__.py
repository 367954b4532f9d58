"""The source of truth: tables, migrations, writes, and the gate that every read passes."""
