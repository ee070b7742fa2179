"""Serves one peer script to the Go harness. Package python describes the scripts.

A message in either direction is a line of JSON, then the bytes of the arrays that it announces.
"""

import json
import os
import sys
import time
import traceback


def read_exactly(stream, size):
    data = bytearray(size)
    view = memoryview(data)
    while view:
        count = stream.readinto(view)
        if not count:
            raise EOFError("the harness closed the pipe inside an array")
        view = view[count:]
    return data


def to_host(array):
    if hasattr(array, "cpu"):  # PyTorch
        return array.cpu().numpy()
    if hasattr(array, "get"):  # CuPy
        return array.get()
    return array


class Server:
    """Each method answers the request of its name, with a reply and the bytes that follow it."""

    def __init__(self):
        self.script = {"__name__": "peer", "synchronize": lambda: None}
        self.call = None

    def load(self, request, _):
        exec(compile(request["source"], "peer script", "exec"), self.script)
        return {"version": self.script["version"]()}, b""

    def prepare(self, request, payloads):
        import numpy

        self.call = None  # frees the last job's arrays first
        arguments = request.get("numbers", {})
        for array, payload in zip(request.get("arrays", []), payloads):
            arguments[array["name"]] = numpy.frombuffer(payload, array["dtype"])
        self.call = self.script[request["function"]](**arguments)
        return {}, b""

    def run(self, request, _):
        call, synchronize = self.call, self.script["synchronize"]

        def timed(times):
            synchronize()
            start = time.perf_counter_ns()
            for _ in range(times):
                call()
            synchronize()
            return time.perf_counter_ns() - start

        if not hasattr(call, "reset"):
            return {"nanoseconds": timed(request["times"])}, b""
        total = 0
        for _ in range(request["times"]):
            call.reset()
            total += timed(1)
        return {"nanoseconds": total}, b""

    def result(self, request, _):
        import numpy

        payload = numpy.asarray(to_host(self.call()), request["dtype"]).tobytes()
        return {"bytes": len(payload)}, payload


def main():
    # Whatever a library prints goes to standard error, not into the replies.
    replies = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)
    requests = sys.stdin.buffer
    server = Server()
    while line := requests.readline():
        request = json.loads(line)
        payloads = [read_exactly(requests, array["bytes"]) for array in request.get("arrays", [])]
        try:
            reply, payload = getattr(server, request["op"])(request, payloads)
        except Exception as error:
            reply, payload = {"error": traceback.format_exception_only(error)[-1].strip()}, b""
        replies.write(json.dumps(reply).encode() + b"\n")
        replies.write(payload)
        replies.flush()


main()
