package problem

import "time"

// AttacherTimeout is how long a VolumeAttachment may stay untouched before it is AttachUnanswered.
// It is far longer than a running attacher takes to put its finalizer on one.
const AttacherTimeout = time.Minute
