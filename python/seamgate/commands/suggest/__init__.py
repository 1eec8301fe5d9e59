"""Find the joins in a project's SQL, measure them, and write the declaration that each lacks."""
