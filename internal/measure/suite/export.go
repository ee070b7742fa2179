package suite

import "io"

// These names are for the tests, which lie outside the package. A single test file inside it, even an export_test.go,
// would have go test compile every kernel's generic code a second time.
var (
	CheckParts     = checkParts
	UntilPlausible = untilPlausible
	Alternate      = (*Roofline).alternate
)

// Opened returns what the case has opened, in order.
func (s *Stage) Opened() []io.Closer { return s.open }
