"""`seamgate rollback`: point published names at what they served before. No data is copied."""
