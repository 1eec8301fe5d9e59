"""Gather the artifacts, the journal and the stamps, and have them judged. It changes nothing."""
