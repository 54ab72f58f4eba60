package hook

import (
	"fmt"
	"hash/crc32"
	"os"
	"path/filepath"
	"time"

	"github.com/rogpeppe/go-internal/lockedfile"

	"rulec/runtime/classifier"
)

// After this many failures in a row, no call waits for the classifier until the pause is over.
const (
	maxFailures = 3
	pause       = time.Minute
)

// outageFormat holds the count of failures, the time of the last and its cause.
const outageFormat = "rulec outage 1 %d %d %q\n"

// outage is the file in which all conversations count one classifier's failures. It only saves
// waiting, so one that cannot be read or written means no pause.
type outage string

func outageOf(state string, config *classifier.Config) outage {
	if state == "" {
		return ""
	}
	return outage(filepath.Join(state, fmt.Sprintf("outage-%08x", crc32.ChecksumIEEE(fmt.Append(nil, *config)))))
}

func parseOutage(data []byte) (failures int, last time.Time, cause string) {
	var seconds int64
	if _, err := fmt.Sscanf(string(data), outageFormat, &failures, &seconds, &cause); err != nil {
		return 0, last, ""
	}
	return failures, time.Unix(seconds, 0), cause
}

// paused says why the classifier is not asked now, or returns "".
func (o outage) paused() string {
	data, _ := lockedfile.Read(string(o))
	failures, last, cause := parseOutage(data)
	if since := time.Since(last); failures >= maxFailures && since >= 0 && since < pause {
		return fmt.Sprintf("it failed %d times in a row and is tried again in %v; the last time: %s", failures, (pause - since).Round(time.Second), cause)
	}
	return ""
}

func (o outage) record(result classifier.Result) {
	if result.Outcome != classifier.Unavailable {
		_ = os.Remove(string(o))
	} else if o != "" && os.MkdirAll(filepath.Dir(string(o)), 0o700) == nil {
		_ = lockedfile.Transform(string(o), func(old []byte) ([]byte, error) {
			failures, _, _ := parseOutage(old)
			return fmt.Appendf(nil, outageFormat, failures+1, time.Now().Unix(), result.Reason), nil
		})
	}
}
