package controlplane

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"slices"
	"strings"
	"sync"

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
	c.audit.mu.Lock()
	defer c.audit.mu.Unlock()
	if err := c.audit.readOn(c.file("audit.log")); err != nil {
		return nil, fmt.Errorf("reading the audit log: %w", err)
	}
	return slices.DeleteFunc(slices.Clone(c.audit.requests), func(r Request) bool { return !strings.HasPrefix(r.UserAgent, userAgent) }), nil
}

// auditLog is what has been read of the file so far.
type auditLog struct {
	mu       sync.Mutex
	offset   int64
	requests []Request
}

func (a *auditLog) readOn(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.Close() }()
	data, err := io.ReadAll(io.NewSectionReader(file, a.offset, math.MaxInt64-a.offset))
	if err != nil {
		return err
	}
	// The last line may be half written.
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var event auditv1.Event
		if err := json.Unmarshal(line, &event); err != nil {
			return err
		}
		request := Request{Verb: event.Verb, URI: event.RequestURI, User: event.User.Username, UserAgent: event.UserAgent}
		if event.ObjectRef != nil {
			request.Resource = event.ObjectRef.Resource
		}
		a.requests, a.offset = append(a.requests, request), a.offset+int64(len(line))
	}
	return nil
}
