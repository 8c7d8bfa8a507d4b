package check

// Names refuses a list of things, of some kind, in which a name is missing or is used twice.
func Names[T any](kind string, things []T, nameOf func(T) string) error {
	seen := make(map[string]bool, len(things))
	for i, thing := range things {
		switch name := nameOf(thing); {
		case name == "":
			return Invalid("%s %d has no name", kind, i)
		case seen[name]:
			return Invalid("there is more than one %s named %q", kind, name)
		default:
			seen[name] = true
		}
	}
	return nil
}
