"""The only code that scans clean rows. It turns any measure's terms into sums, by slice, task and cluster.

`scan` says once which sums are needed. `local` takes them with NumPy, and `spark` on the executors.
"""
