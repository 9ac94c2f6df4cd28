package node

import "github.com/registrar/registrar/internal/testing/testutil"

// Patience is the former name of Timeout.
const Patience = Timeout

// Poll and Await are the former names of testutil.Poll and testutil.Await.
var (
	Poll  = testutil.Poll
	Await = testutil.Await
)
