package api

import (
	"reflect"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/dray-fleet/dray/dayfile"
)

// describeBody documents a body that huma has been told is only bytes.
func (op *operation) describeBody(schemas huma.Registry, described *huma.Operation) {
	record := huma.SchemaFromType(schemas, reflect.TypeOf(op.body))
	// A record may leave out more than an answer does, and its moments have two forms.
	_, posting := op.body.(dayfile.Posting)
	record.Required = slices.DeleteFunc(record.Required, func(key string) bool {
		return described.Method == "PATCH" || posting && slices.Contains([]string{"id", "earliest", "release"}, key)
	})
	for key, field := range record.Properties {
		if dayfile.IsMoment(key) {
			record.Properties[key] = &huma.Schema{Description: field.Description, OneOf: []*huma.Schema{
				{Type: huma.TypeNumber, Description: "Minutes from midnight", Minimum: new(0.0)}, {Type: huma.TypeString, Format: "date-time"},
			}}
		}
	}
	if op.list {
		record = &huma.Schema{OneOf: []*huma.Schema{record, {Type: huma.TypeArray, Items: record}}}
	}
	content := map[string]*huma.MediaType{"application/json": {Schema: record}}
	if op.sheets {
		file := &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
		content["text/csv"], content["application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"] = file, file
	}
	described.RequestBody.Content = content
}
