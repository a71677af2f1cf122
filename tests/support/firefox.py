"""Firefox, driven through geckodriver."""

from contextlib import contextmanager

import httpx

from tests.support.services import HTTP, Process, eventually, free_port, program


class Firefox:
    """The little of WebDriver that one test needs."""

    def __init__(self, session):
        self._session = session

    def _post(self, path, **body):
        answer = HTTP.post(f"{self._session}/{path}", json=body, timeout=60)
        return answer.raise_for_status().json()["value"]

    def _element(self, selector):
        [key] = self._post("element", using="css selector", value=selector).values()
        return f"element/{key}"

    def open(self, url):
        self._post("url", url=url)

    def type(self, selector, text):
        self._post(f"{self._element(selector)}/value", text=str(text))

    def click(self, selector):
        self._post(f"{self._element(selector)}/click")

    def run(self, script):
        return self._post("execute/sync", script=script, args=[])

    def wait_for(self, words):
        def shows():
            text = self.run("return document.body.innerText")  # None while a new page loads
            return words in (text or "")

        eventually(shows, pause=0.2, errors=httpx.HTTPStatusError)


@contextmanager
def firefox(folder):
    # Whatever is not for loopback goes to a proxy that is not there.
    nowhere = f"127.0.0.1:{free_port()}"
    wanted = {
        "proxy": {"proxyType": "manual", "httpProxy": nowhere, "sslProxy": nowhere},
        "moz:firefoxOptions": {
            "binary": program("firefox-esr"),
            "args": ["-headless"],
            "prefs": {"network.proxy.failover_direct": False, "network.proxy.allow_bypass": False},
        },
    }
    port = free_port()
    address = f"http://127.0.0.1:{port}"
    command = [program("geckodriver"), "--port", port, "--websocket-port", free_port()]
    command += ["--profile-root", folder]
    driver = Process(command, folder / "firefox.log", lambda: HTTP.get(f"{address}/status"))
    try:
        driver.start().wait_ready()
        body = {"capabilities": {"alwaysMatch": wanted}}
        answer = HTTP.post(f"{address}/session", json=body, timeout=120)
        assert answer.is_success, answer.text
        yield Firefox(f"{address}/session/{answer.json()['value']['sessionId']}")
    finally:
        driver.stop()
