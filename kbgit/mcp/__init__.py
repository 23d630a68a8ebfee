"""The MCP server, `kb mcp`, through which agents search and write memory.

Start with `tools.py`, which has a method for each tool. `server.py` serves them.
"""
