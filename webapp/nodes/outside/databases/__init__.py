"""What the SQL node needs of SQLite and PostgreSQL. Each is imported when first used."""
