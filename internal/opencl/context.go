package opencl

import (
	"errors"
	"strconv"
	"strings"
	"sync"

	"github.com/throughput/throughput/internal/opencl/cl"
	"github.com/throughput/throughput/internal/opencl/diskcache"
)

// A sharedContext is an OpenCL context and its programs. It lasts as long as any backend has a queue in it.
type sharedContext struct {
	cl.Context

	mu       sync.Mutex // taken after a backend's lock, never before
	users    int
	programs map[programKey]cl.Program
	epilogue string // see ForgetPrograms
}

// retain adds a user, unless the last one has left.
func (s *sharedContext) retain() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users > 0 {
		s.users++
	}
	return s.users > 0
}

func (s *sharedContext) release() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.users--; s.users > 0 {
		return nil
	}
	return errors.Join(s.releasePrograms(), s.Release())
}

func (s *sharedContext) releasePrograms() error {
	var err error
	for _, p := range s.programs {
		err = errors.Join(err, p.Release())
	}
	s.programs = nil
	return err
}

// program returns a program from memory, from the disk or from the compiler.
func (s *sharedContext) program(info *Info, key programKey) (cl.Program, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if p, ok := s.programs[key]; ok {
		return p, nil
	}
	p, err := s.loadOrBuild(info, key.text()+s.epilogue, key.options)
	if err != nil {
		return cl.Program{}, err
	}
	if s.programs == nil {
		s.programs = map[programKey]cl.Program{}
	}
	s.programs[key] = p
	return p, nil
}

// loadOrBuild fails only if the source does not compile. Whatever goes wrong with the cache merely costs time.
func (s *sharedContext) loadOrBuild(info *Info, source, options string) (cl.Program, error) {
	folder := CacheFolder(info)
	if folder == "" {
		return s.Build(source, options)
	}
	key := strings.Join([]string{
		info.Platform, info.Name, info.Version, info.Driver, strconv.Itoa(strconv.IntSize), options, source,
	}, "\x00")
	if binary := folder.Get(key); len(binary) > 0 {
		if p, err := s.Load(binary, options); err == nil {
			return p, nil
		}
	}
	p, err := s.Build(source, options)
	if err != nil {
		return cl.Program{}, err
	}
	if folder.Writable() { // some drivers compile again to make a binary
		if binary, _ := p.Binary(); len(binary) > 0 {
			_ = folder.Put(key, binary)
		}
	}
	return p, nil
}

// CacheFolder returns where a device's programs are kept, or "" if they are not.
func CacheFolder(info *Info) diskcache.Folder {
	if info.Platform == "Oclgrind" {
		return "" // the simulator quotes the source in its findings, and its settings change what it builds
	}
	return diskcache.Default()
}

// ForgetPrograms is for timing start-up: it resets a device's context to having compiled nothing. From then on
// epilogue is appended to each source, so that a new epilogue defeats even the driver's own cache. The device must
// be open, and have no objects and no siblings.
func (d *Device) ForgetPrograms(epilogue string) error {
	c := d.Begin()
	if c.Wait(); c.OK() {
		s := d.context
		s.mu.Lock()
		s.epilogue = epilogue
		c.check(errors.Join(d.cache.release(), s.releasePrograms()))
		s.mu.Unlock()
	}
	return c.End()
}
