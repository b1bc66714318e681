"""A result as HTML, JUnit XML and text."""
