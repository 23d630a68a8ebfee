"""Answers the events that agents send. It serves `kb hook`; start reading at `main`.

An agent waits for every hook, and most of a hook's time goes on loading code. So a module that
only some events need is imported in the function that uses it. `tool_calls` ends most hooks around
a tool call early, and `injecting` answers the rest of them, starts and prompts.
"""
