package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"sync"
	"syscall"
)

// A journal is a file of JSON records, one a line, that several processes share.
// A record exists once its newline is in the file.
type journal struct {
	mutex   sync.Mutex // flock keeps other processes out, but not other goroutines
	file    *os.File
	applied int64 // how many bytes of the file have gone to apply
	apply   func(record)
}

// openJournal opens or creates the file. Each record, whoever wrote it, goes to apply once.
func openJournal(path string, apply func(record)) (*journal, error) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	return &journal{file: file, apply: apply}, nil
}

// locked calls action with the journal locked and every record applied.
// The action may append one record.
func (j *journal) locked(action func() error) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	descriptor := int(j.file.Fd())
	if err := syscall.Flock(descriptor, syscall.LOCK_EX); err != nil {
		return fmt.Errorf("locking the journal: %w", err)
	}
	defer syscall.Flock(descriptor, syscall.LOCK_UN)
	if err := j.catchUp(); err != nil {
		return err
	}
	return action()
}

// catchUp applies the records that are new since the last call. It cuts off a torn tail, which
// is what a writer leaves when it dies or fills the disk in the middle of a record.
func (j *journal) catchUp() error {
	unread := bufio.NewReader(io.NewSectionReader(j.file, j.applied, math.MaxInt64-j.applied))
	for {
		line, err := unread.ReadBytes('\n')
		switch {
		case err == io.EOF && len(line) == 0:
			return nil
		case err == io.EOF:
			return j.file.Truncate(j.applied)
		case err != nil:
			return err
		}
		var next record
		if err := json.Unmarshal(line, &next); err != nil {
			return fmt.Errorf("the journal is damaged at byte %d: %w", j.applied, err)
		}
		j.apply(next)
		j.applied += int64(len(line))
	}
}

// append writes a record to disk. After an error the record may or may not exist, so memory is
// left alone: the next catchUp learns the truth from the file, as other processes do.
func (j *journal) append(next record) error {
	if err := json.NewEncoder(j.file).Encode(next); err != nil {
		return err
	}
	return j.file.Sync()
}
