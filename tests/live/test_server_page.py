"""What a browser gets from the local server."""

from http.client import HTTPConnection


def test_the_front_page_sends_a_browser_to_the_client(port):
    connection = HTTPConnection("127.0.0.1", port, timeout=20)
    connection.request("GET", "/")
    assert ".psim.us" in connection.getresponse().read().decode()
    connection.close()
