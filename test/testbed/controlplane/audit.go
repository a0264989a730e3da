package controlplane

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"strings"

	auditv1 "k8s.io/apiserver/pkg/apis/audit/v1"
)

// auditPolicy records each request of a non-administrator once, as it arrives.
const auditPolicy = `apiVersion: audit.k8s.io/v1
kind: Policy
omitStages: [ResponseStarted, ResponseComplete]
rules:
  - level: None
    userGroups: ["system:masters"]
  - level: Metadata
`

// Request is one request from the audit log.
type Request struct {
	Verb, URI, User, UserAgent string
	// Resource is empty for discovery and /version.
	Resource string
}

func (r Request) String() string { return r.Verb + " " + r.URI }

// IsWrite reports whether the request may have changed something.
func (r Request) IsWrite() bool { return r.Verb != "get" && r.Verb != "list" && r.Verb != "watch" }

// Requests returns, oldest first, what non-administrators whose user agent has that prefix have asked.
func (c *Cluster) Requests(userAgent string) ([]Request, error) {
	data, err := os.ReadFile(c.file("audit.log"))
	if err != nil {
		return nil, err
	}
	var requests []Request
	// The last line may be half written.
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return nil, fmt.Errorf("reading the audit log: %w", err)
		}
		request := Request{Verb: event.Verb, URI: event.RequestURI, User: event.User.Username, UserAgent: event.UserAgent}
		if event.ObjectRef != nil {
			request.Resource = event.ObjectRef.Resource
		}
		if strings.HasPrefix(request.UserAgent, userAgent) {
			requests = append(requests, request)
		}
	}
	return requests, nil
}
