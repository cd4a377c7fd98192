"""The book site and the PDF, built from the notebooks."""
