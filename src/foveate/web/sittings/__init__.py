"""What can occupy the test room. Each is stepped, commanded and viewed by the station."""
