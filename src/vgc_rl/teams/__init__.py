"""Reading, generating and drawing teams."""
