from referee.server.network_port import FROM_NETWORK


def stranger_at(served):
    """Lets phones join, and returns a client on the home network that has no token yet."""
    served.app.test_client().post("/join/open")
    served.app.config["SERVER_NAME"] = "127.0.0.1"
    client = served.app.test_client()
    client.environ_base[FROM_NETWORK] = True
    return client
