// Uses Drover through Nomad's Go SDK, as a program written for Nomad would, and prints what it saw.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"log"
	"os"
	"strings"

	"github.com/hashicorp/nomad/api"
)

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}

func mustWithMeta[T, Meta any](value T, _ Meta, err error) T {
	return must(value, err)
}

func awaitRunning(client *api.Client, jobID string) *api.Allocation {
	for query := (&api.QueryOptions{}); ; {
		stubs, meta, err := client.Jobs().Allocations(jobID, false, query)
		check(err)
		if len(stubs) > 0 && stubs[0].ClientStatus == api.AllocClientStatusRunning {
			return mustWithMeta(client.Allocations().Info(stubs[0].ID, nil))
		}
		query.WaitIndex = meta.LastIndex
	}
}

func main() {
	client := must(api.NewClient(api.DefaultConfig()))
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	seen := map[string]any{}

	job := must(client.Jobs().ParseHCL(string(must(io.ReadAll(os.Stdin))), true))
	seen["planned"] = mustWithMeta(client.Jobs().Plan(job, true, nil)).Diff.Type
	registered := mustWithMeta(client.Jobs().Register(job, nil))
	topics := map[api.Topic][]string{api.TopicJob: {*job.ID}}
	events := <-must(client.EventStream().Stream(ctx, topics, registered.JobModifyIndex, nil))
	check(events.Err)
	seen["event"] = events.Events[0].Type + " " + *must(events.Events[0].Job()).ID

	alloc := awaitRunning(client, *job.ID)
	frames, _ := client.AllocFS().Logs(alloc, true, "main", "stdout", "start", 0, ctx.Done(), nil)
	seen["log"] = string((<-frames).Data)
	command, input := []string{"sh", "-c", "tee local/typed; exit 4"}, strings.NewReader("from Go")
	var output bytes.Buffer
	seen["exit"] = must(client.Allocations().Exec(ctx, alloc, "main", false, command, input, &output, io.Discard, nil, nil))
	seen["output"] = output.String()
	seen["file"] = string(must(io.ReadAll(must(client.AllocFS().Cat(alloc, "main/local/typed", nil)))))
	seen["usesMemory"] = must(client.Allocations().Stats(alloc, nil)).Tasks["main"].ResourceUsage.MemoryStats.RSS > 0

	value := "go"
	must(client.Nodes().Meta().Apply(&api.NodeMetaApplyRequest{NodeID: alloc.NodeID, Meta: map[string]*string{"sdk": &value}}, nil))
	seen["meta"] = mustWithMeta(client.Nodes().Info(alloc.NodeID, nil)).Meta["sdk"]
	mustWithMeta(client.Variables().Create(&api.Variable{Path: "sdk/go", Items: api.VariableItems{"key": "value"}}, nil))
	seen["variable"] = mustWithMeta(client.Variables().Read("sdk/go", nil)).Items["key"]

	mustWithMeta(client.Jobs().Deregister(*job.ID, false, nil))
	seen["stopped"] = *mustWithMeta(client.Jobs().Info(*job.ID, nil)).Stop
	check(json.NewEncoder(os.Stdout).Encode(seen))
}
