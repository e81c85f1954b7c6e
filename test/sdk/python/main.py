"""Uses Drover through python-nomad, as a program written for Nomad would, and prints what it saw."""

import json
import os
import sys
import time

import nomad
from nomad.api.exceptions import URLNotFoundNomadException

client = nomad.Nomad(address=os.environ["NOMAD_ADDR"], timeout=60)
seen = {}


def until(condition):
    while not (value := condition()):
        time.sleep(0.1)
    return value


job = client.jobs.parse(sys.stdin.read(), canonicalize=True)
name = job["ID"]
seen["planned"] = client.job.plan_job(name, {"Job": job}, diff=True)["Diff"]["Type"]
registered = client.job.register_job(name, {"Job": job})
seen["trigger"] = client.evaluation.get_evaluation(registered["EvalID"])["TriggeredBy"]
seen["filtered"] = [each["ID"] for each in client.jobs.get_jobs(filter_=f'ID == "{name}"')]

[alloc] = until(lambda: [each for each in client.job.get_allocations(name) if each["ClientStatus"] == "running"])
seen["log"] = until(lambda: client.client.stream_logs.stream(alloc["ID"], "main", "stdout", plain=True))
seen["files"] = [each["Name"] for each in client.client.ls.list_files(alloc["ID"])]
seen["hasMemory"] = client.client.stats.read_stats(alloc["NodeID"])["Memory"]["Total"] > 0
seen["node"] = client.node.get_node(alloc["NodeID"])["Status"]

client.variable.create_variable("sdk/python", {"Items": {"key": "value"}})
seen["variable"] = client.variable.get_variable("sdk/python")["Items"]["key"]

client.job.deregister_job(name, purge=True)
try:
    client.job.get_job(name)
except URLNotFoundNomadException:
    seen["purged"] = True
json.dump(seen, sys.stdout)
