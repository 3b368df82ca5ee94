"""An upload's three steps: ask for a URL, send the bytes there, and share the file."""

import uuid

from aiohttp import web

from tests.emulators.slack.workspace import File, Refusal

PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"


class Uploads:
    def __init__(self, workspace):
        self._workspace = workspace
        self._files = {}

    def begin(self, arguments, address):
        name, length = arguments["filename"], arguments["length"]
        if not (name and length.isdecimal() and int(length)):
            raise Refusal("invalid_arguments", f"a file named {name!r} of {length} bytes")
        if len(arguments.get("alt_txt", "")) > 1000:
            raise Refusal("alt_txt_too_large")
        file_id = f"F{uuid.uuid4().hex[:10].upper()}"
        self._files[file_id] = File(name, int(length))
        return {"file_id": file_id, "upload_url": f"http://{address}/upload/{file_id}"}

    async def receive(self, request):
        file, content = self._files.get(request.match_info["file"]), await request.read()
        if not file or len(content) != file.length:
            self._workspace.violations.append("upload: not the file that was announced")
            raise web.HTTPBadRequest
        if file.name.endswith(".png") and not content.startswith(PNG_SIGNATURE):
            self._workspace.violations.append(f"upload: {file.name} would not show as an image")
        file.content = content
        return web.Response(text=f"OK - {len(content)}")

    def finish(self, file_id):
        """Works once."""
        file = self._files.pop(file_id, None)
        if not (file and file.content):
            raise Refusal("file_not_found", str(file_id))
        return file
