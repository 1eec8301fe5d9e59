"""Tell people what a promotion did: a Markdown summary, and notifications."""
