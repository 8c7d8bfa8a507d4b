package mind

// Status is what has come of something that an agent does.
type Status uint8

// The statuses.
const (
	Idle Status = iota
	Success
	Failure
	Running
	Halted
)

// String returns the status in lower case.
func (s Status) String() string {
	return [...]string{"idle", "success", "failure", "running", "halted", "unknown"}[min(s, Halted+1)]
}
