"""Reading any harness's file by what it holds, with the release as the key.

Start with `reader.py`. Rows are found (`rows.py`) and tied to questions (`identity.py`), their
fields get roles (`roles.py`), and the parts that they make (`parts.py`) are sorted into runs
(`runs.py`).
"""
