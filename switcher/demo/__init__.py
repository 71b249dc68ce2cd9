"""Made-up sessions in a scratch home, with a stand-in for the client."""
