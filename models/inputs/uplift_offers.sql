{{ uplift.inline_rows({'arm': 'int', 'offer': 'string', 'send_cost': 'double'}, uplift.plan().offers) }}
