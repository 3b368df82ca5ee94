"""The long connection's proto2 frames, encoded without the SDK, so that each checks the other."""

from dataclasses import dataclass, field

CONTROL, DATA = 0, 1
_VARINT, _BYTES = 0, 2


@dataclass
class Frame:
    seq_id: int
    log_id: int
    service: int
    method: int
    headers: dict = field(default_factory=dict)
    payload: bytes = b""

    def encode(self):
        required = (self.seq_id, self.log_id, self.service, self.method)
        fields = [_field(number, value) for number, value in enumerate(required, 1)]
        for key, value in self.headers.items():
            fields.append(_field(5, _field(1, key.encode()) + _field(2, value.encode())))
        return b"".join([*fields, _field(8, self.payload)])

    @classmethod
    def decode(cls, data):
        fields = list(_fields(data))
        last = dict(fields)
        if missing := {1, 2, 3, 4} - last.keys():
            raise ValueError(f"a frame lacks the required fields {sorted(missing)}")
        pairs = [dict(_fields(value)) for number, value in fields if number == 5]
        headers = {pair[1].decode(): pair[2].decode() for pair in pairs}
        return cls(last[1], last[2], last[3], last[4], headers, last.get(8, b""))


def _field(number, value):
    if isinstance(value, int):
        return _varint(number << 3 | _VARINT) + _varint(value)
    return _varint(number << 3 | _BYTES) + _varint(len(value)) + value


def _varint(value):
    low, high = value & 0x7F, value >> 7
    return bytes([low | 0x80]) + _varint(high) if high else bytes([low])


def _fields(data):
    at = 0
    while at < len(data):
        tag, at = _read_varint(data, at)
        value, at = _read_varint(data, at)
        if tag & 7 == _BYTES:
            value, at = data[at : at + value], at + value
        if tag & 7 not in (_VARINT, _BYTES) or at > len(data):
            raise ValueError("a malformed frame")
        yield tag >> 3, value


def _read_varint(data, at):
    value = 0
    for count, byte in enumerate(data[at : at + 10]):
        value |= (byte & 0x7F) << 7 * count
        if byte < 0x80:
            return value, at + count + 1
    raise ValueError("a malformed number")
