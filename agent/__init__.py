"""What thinks and acts."""
