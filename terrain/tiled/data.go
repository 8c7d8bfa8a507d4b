package tiled

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/klauspost/compress/zstd"
)

// maxWindow is the most history that zstd data may ask for: the default limit of its own decoder.
const maxWindow = 1 << 27

// inflater keeps its decoders, as making one costs more than reading a chunk does.
type inflater struct {
	zlib io.Reader
	gzip gzip.Reader
	zstd *zstd.Decoder
	row  []uint32
	raw  []byte
}

func (z *inflater) close() {
	if z.zstd != nil {
		z.zstd.Close()
	}
}

func (z *inflater) open(compression string, r io.Reader) (_ io.Reader, err error) {
	switch compression {
	case "":
		return r, nil
	case "gzip":
		return &z.gzip, z.gzip.Reset(r)
	case "zlib":
		if used, ok := z.zlib.(zlib.Resetter); ok {
			return z.zlib, used.Reset(r, nil)
		}
		z.zlib, err = zlib.NewReader(r)
		return z.zlib, err
	case "zstd":
		if z.zstd != nil {
			return z.zstd, z.zstd.Reset(r)
		}
		z.zstd, err = zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
		return z.zstd, err
	default:
		return nil, fmt.Errorf("the compression %.40q is none of zlib, gzip and zstd", compression)
	}
}

// source fills a row with tiles and returns how many there were. Only the end makes that fewer.
type source func(row []uint32) (int, error)

// eachRow decodes a chunk. It never inflates more than one tile beyond the chunk's size.
func (z *inflater) eachRow(d *tileData, c *chunk, visit func(y int, gids []uint32) error) error {
	next, err := z.source(d, &c.content)
	if err != nil {
		return err
	}
	z.row = append(z.row[:0], make([]uint32, c.Width)...)
	for y := range int(c.Height) {
		n, err := next(z.row)
		if err != nil {
			return err
		}
		if n < len(z.row) {
			return fmt.Errorf("the data ends after %d of %d x %d tiles", y*len(z.row)+n, c.Width, c.Height)
		}
		if err := visit(y, z.row); err != nil {
			return err
		}
	}
	if n, err := next(z.row[:1]); n == 0 {
		return err
	}
	return fmt.Errorf("the data has more than %d x %d tiles", c.Width, c.Height)
}

func (z *inflater) source(d *tileData, c *content) (source, error) {
	switch tiles := c.Tiles; {
	case d.Encoding == "base64":
		return z.binary(d.Compression, string(c.Data))
	case d.Encoding == "" && tiles != nil:
		return func(row []uint32) (n int, _ error) {
			for ; n < len(row) && len(tiles) > 0; n++ {
				row[n], tiles = tiles[0].GID, tiles[1:]
			}
			return n, nil
		}, nil
	case d.Encoding == "" || d.Encoding == "csv":
		return numbers(string(c.Data)), nil
	default:
		return nil, fmt.Errorf("the encoding %.40q is neither csv nor base64", d.Encoding)
	}
}

func (z *inflater) binary(compression, text string) (source, error) {
	packed, err := base64.StdEncoding.DecodeString(strings.Join(strings.Fields(text), ""))
	if err != nil {
		return nil, err
	}
	r, err := z.open(compression, bytes.NewReader(packed))
	if err != nil {
		return nil, fmt.Errorf("the data cannot be unpacked: %w", err)
	}
	return func(row []uint32) (int, error) {
		z.raw = append(z.raw[:0], make([]byte, 4*len(row))...)
		n, err := io.ReadFull(r, z.raw)
		if err != nil && !errors.Is(err, io.EOF) && (n == 0 || !errors.Is(err, io.ErrUnexpectedEOF)) {
			return 0, fmt.Errorf("the %s data is damaged: %w", compression, err)
		}
		for i := range n / 4 {
			row[i] = binary.LittleEndian.Uint32(z.raw[4*i:])
		}
		return n / 4, nil
	}, nil
}

func numbers(text string) source {
	return func(row []uint32) (n int, _ error) {
		for ; n < len(row); n++ {
			var field string
			field, text, _ = strings.Cut(text, ",")
			if field = strings.TrimSpace(field); field == "" && text == "" {
				break
			}
			gid, err := strconv.ParseUint(strings.TrimSuffix(field, ".0"), 10, 32)
			if err != nil {
				return n, fmt.Errorf("%.40q is not the number of a tile", field)
			}
			row[n] = uint32(gid)
		}
		return n, nil
	}
}
