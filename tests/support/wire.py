"""A loopback proxy that stands for a bad connection."""

import socket
import socketserver
from contextlib import contextmanager, suppress
from threading import Thread


@contextmanager
def bad_wire(port, meddle):
    """Gives the proxy's address.

    `meddle` sees each block sent to `port`, and may answer `cut`, `lose reply` or `flip`,
    which changes a bit of the block's last byte.
    """

    class Relay(socketserver.BaseRequestHandler):
        def handle(self):
            with suppress(OSError), socket.create_connection(("127.0.0.1", port)) as upstream:
                self.lose_reply = False
                Thread(target=self.reply, args=[upstream], daemon=True).start()
                while block := self.request.recv(1 << 16):
                    verdict = meddle(block)
                    if verdict == "cut":
                        break
                    if verdict == "lose reply":
                        self.lose_reply = True
                    if verdict == "flip":
                        block = block[:-1] + bytes([block[-1] ^ 1])
                    upstream.sendall(block)
                upstream.shutdown(socket.SHUT_RDWR)

        def reply(self, upstream):
            with suppress(OSError):
                while (block := upstream.recv(1 << 16)) and not self.lose_reply:
                    self.request.sendall(block)
            # With both directions shut, a client that is still sending hangs for a minute.
            with suppress(OSError):
                self.request.shutdown(socket.SHUT_WR)

    with socketserver.ThreadingTCPServer(("127.0.0.1", 0), Relay) as server:
        server.daemon_threads = True
        Thread(target=server.serve_forever, args=[0.05], daemon=True).start()
        yield f"http://127.0.0.1:{server.server_address[1]}"
        server.shutdown()
