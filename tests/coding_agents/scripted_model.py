"""A model on loopback that makes a list of calls, one a reply, in any of the three APIs.

As a program, it runs `stripe-gym` beside one. Its stdin has the calls and the arguments, as JSON.
"""

import json
import os
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

KEY = "sk-secret-0123456789"
APIS = {"/v1/chat/completions": "chat", "/v1/responses": "responses", "/v1/messages": "messages"}


class Model(ThreadingHTTPServer):
    """A call is a dict with a `name` and `arguments`. Each reply uses 100 tokens in and 7 out."""

    def __init__(self, calls=()):
        super().__init__(("127.0.0.1", 0), Handler)
        self.root = f"http://127.0.0.1:{self.server_port}"
        self.calls, self.requests, self.key = list(calls), [], KEY
        self.fault = lambda body: None  # Or what to answer: a status, a text and perhaps headers.
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()

    def __exit__(self, *error):
        self.shutdown()
        self.server_close()

    def next_call(self, body):
        """A call's id says where in the list it is."""
        text = json.dumps(body)
        made = [n for n in range(len(self.calls)) if f'"call_{n}"' in text]
        number = max(made, default=-1) + 1
        return self.calls[number] | {"id": f"call_{number}"} if self.calls[number:] else None


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        model = self.server
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        headers = {name.lower(): value for name, value in self.headers.items()}
        model.requests.append({"path": self.path, "headers": headers, "body": body})
        given = headers.get("x-api-key") or headers["authorization"].removeprefix("Bearer ")
        if given != model.key:
            return self.respond(401, f"Incorrect API key provided: {given}.")
        if fault := model.fault(body):
            return self.respond(*fault)
        whole, events = REPLIES[APIS[self.path]](model.next_call(body))
        if body.get("stream"):
            return self.respond(200, as_stream(events), {"Content-Type": "text/event-stream"})
        return self.respond(200, json.dumps(whole))

    def respond(self, status, text, headers=None):
        self.send_response(status)
        usual = {"Content-Type": "application/json", "Retry-After-Ms": "1"}
        for name, value in (usual | (headers or {})).items():
            self.send_header(name, value)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


def as_stream(events):
    names = (f"event: {event['type']}\n" if "type" in event else "" for event in events)
    return "".join(f"{n}data: {json.dumps(e)}\n\n" for n, e in zip(names, events, strict=True))


def halves(text):
    return text[: len(text) // 2], text[len(text) // 2 :]


def chat(call):
    usage = {"prompt_tokens": 100, "completion_tokens": 7, "total_tokens": 107}
    usage["prompt_tokens_details"] = {"cached_tokens": 60}
    about = {"id": "reply", "created": 0, "model": "some-model"}
    message = {"role": "assistant", "content": "Working." if call else "Done."}
    deltas = [{"role": "assistant", "content": half} for half in halves(message["content"])]
    if call:
        function = {"name": call["name"], "arguments": json.dumps(call["arguments"])}
        made = {"id": call["id"], "type": "function", "function": function}
        message["tool_calls"] = [made]
        parts = [made | {"function": function | {"arguments": ""}}]
        parts += [{"function": {"arguments": half}} for half in halves(function["arguments"])]
        deltas += [{"tool_calls": [{"index": 0, **part}]} for part in parts]
    end = {"index": 0, "finish_reason": "tool_calls" if call else "stop"}
    chunks = [{"choices": [{"index": 0, "delta": delta}]} for delta in deltas]
    chunks += [{"choices": [end | {"delta": {}}]}, {"choices": [], "usage": usage}]
    whole = {"object": "chat.completion", "choices": [end | {"message": message}], "usage": usage}
    return about | whole, [about | {"object": "chat.completion.chunk"} | each for each in chunks]


def responses(call):
    said = {"type": "output_text", "text": "Working." if call else "Done.", "annotations": []}
    items = [{"type": "message", "role": "assistant", "status": "completed", "content": [said]}]
    if call and isinstance(call["arguments"], str):
        items.append({"type": "custom_tool_call", "input": call["arguments"]})
    elif call:
        items.append({"type": "function_call", "arguments": json.dumps(call["arguments"])})
    if call:
        items[-1] |= {key: call[key] for key in ("name", "namespace") if key in call}
        items[-1] |= {"call_id": call["id"], "status": "completed"}
    items = [item | {"id": f"item_{os.urandom(6).hex()}"} for item in items]
    usage = {"input_tokens": 100, "output_tokens": 7, "total_tokens": 107}
    usage["input_tokens_details"] = {"cached_tokens": 60}
    about = {"id": "reply", "object": "response", "created_at": 0, "model": "some-model"}
    whole = about | {"status": "completed", "output": items, "usage": usage}
    return whole, [
        {"type": "response.created", "response": about | {"output": []}},
        *(
            {"type": f"response.output_item.{stage}", "output_index": number, "item": item}
            for number, item in enumerate(items)
            for stage in ("added", "done")
        ),
        {"type": "response.completed", "response": whole},
    ]


def messages(call):
    text = "Working." if call else "Done."
    blocks = [{"type": "text", "text": text}]
    starts = [{"type": "text", "text": ""}]
    deltas = [[{"type": "text_delta", "text": half} for half in halves(text)]]
    if call:
        starts.append({"type": "tool_use", "id": call["id"], "name": call["name"], "input": {}})
        blocks.append(starts[-1] | {"input": call["arguments"]})
        pieces = halves(json.dumps(call["arguments"]))
        deltas.append([{"type": "input_json_delta", "partial_json": half} for half in pieces])
    usage = {"input_tokens": 40, "cache_read_input_tokens": 60, "output_tokens": 1}
    about = {"id": f"msg_{os.urandom(6).hex()}", "type": "message", "role": "assistant"}
    about["model"] = "some-model"
    end = {"stop_reason": "tool_use" if call else "end_turn", "stop_sequence": None}
    events = [{"type": "message_start", "message": about | {"content": [], "usage": usage}}]
    for index, (start, pieces) in enumerate(zip(starts, deltas, strict=True)):
        events.append({"type": "content_block_start", "index": index, "content_block": start})
        events += [{"type": "content_block_delta", "index": index, "delta": d} for d in pieces]
        events.append({"type": "content_block_stop", "index": index})
    events.append({"type": "message_delta", "delta": end, "usage": {"output_tokens": 7}})
    whole = about | end | {"content": blocks, "usage": usage | {"output_tokens": 7}}
    return whole, [*events, {"type": "message_stop"}]


REPLIES = {"chat": chat, "responses": responses, "messages": messages}


def main():
    from stripe_gym import cli
    from stripe_gym.registry import register

    given = json.load(sys.stdin)
    register("Rounds-v0", "rounds_env:RoundsTask")
    os.environ |= {"OPENAI_API_KEY": KEY, "ANTHROPIC_API_KEY": KEY}
    with Model(given["calls"]) as model:
        url = model.root + ("" if given["api"] == "messages" else "/v1")
        sys.argv = ["stripe-gym", *given["arguments"], "--base-url", url]
        try:
            cli.main()
        finally:
            Path(given["requests"]).write_text(json.dumps(model.requests))


if __name__ == "__main__":
    main()
