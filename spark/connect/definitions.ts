// The part of Spark Connect that Lacuna speaks. Field numbers are Spark's. Enums are plain integers,
// and members of a oneof plain fields, which is the same on the wire.
export const DEFINITIONS = `
syntax = "proto2";

message Empty {}
message Plan { optional Relation root = 1; }
message User { optional string userId = 1; }
message Pair { optional string key = 1; optional string value = 2; }

message DataType {
  optional Empty null = 1; optional Empty binary = 2; optional Empty boolean = 3;
  optional Empty byte = 4; optional Empty short = 5; optional Empty integer = 6;
  optional Empty long = 7; optional Empty float = 8; optional Empty double = 9;
  optional Decimal decimal = 10; optional Empty string = 11; optional Empty char = 12;
  optional Empty varchar = 13; optional Empty date = 14; optional Empty timestamp = 15;
  optional Empty timestampNtz = 16; optional Empty interval = 17;
  optional Empty yearMonthInterval = 18; optional Empty dayTimeInterval = 19;
  optional Array array = 20; optional Struct struct = 21; optional Empty map = 22;
  optional Empty variant = 25; optional Empty time = 28;
  message Decimal { optional int32 scale = 1; optional int32 precision = 2; }
  message Array { optional DataType elementType = 1; optional bool containsNull = 2; }
  message Struct { repeated Field fields = 1; }
  message Field {
    optional string name = 1; optional DataType dataType = 2; optional bool nullable = 3;
  }
}

message Expression {
  optional Literal literal = 1; optional Attribute attribute = 2; optional Call call = 3;
  optional Empty star = 5; optional Alias alias = 6; optional Cast cast = 7;
  optional Window window = 11; optional Extract extract = 12;
  message Literal {
    optional DataType null = 1; optional bool boolean = 3; optional int32 byte = 4;
    optional int32 short = 5; optional int32 integer = 6; optional int64 long = 7;
    optional float float = 10; optional double double = 11; optional Decimal decimal = 12;
    optional string string = 13; optional int32 date = 16; optional int64 timestamp = 17;
  }
  message Decimal { optional string value = 1; }
  message Attribute { optional string identifier = 1; }
  message Call {
    optional string name = 1; repeated Expression args = 2; optional bool distinct = 3;
  }
  message Alias { optional Expression expr = 1; repeated string names = 2; }
  message Cast { optional Expression expr = 1; optional DataType type = 2; optional int32 mode = 4; }
  message Extract { optional Expression child = 1; optional Expression part = 2; }
  message Window {
    optional Expression function = 1; repeated Expression partition = 2;
    repeated SortOrder order = 3; optional Frame frame = 4;
  }
  message Frame { optional int32 type = 1; optional Bound lower = 2; optional Bound upper = 3; }
  message Bound {
    optional bool currentRow = 1; optional bool unbounded = 2; optional Expression value = 3;
  }
}
message SortOrder {
  optional Expression child = 1; optional int32 direction = 2; optional int32 nulls = 3;
}

message Relation {
  optional Read read = 2; optional Project project = 3; optional Filter filter = 4;
  optional Join join = 5; optional SetOperation setOperation = 6; optional Sort sort = 7;
  optional Limit limit = 8; optional Aggregate aggregate = 9; optional Local local = 11;
  optional ToDF toDF = 18;
  message Read { optional NamedTable table = 1; optional Files files = 2; }
  message NamedTable { optional string identifier = 1; }
  message Files {
    optional string format = 1; map<string, string> options = 3;
    repeated string paths = 4;
  }
  message Project { optional Relation input = 1; repeated Expression expressions = 3; }
  message Filter { optional Relation input = 1; optional Expression condition = 2; }
  message Join {
    optional Relation left = 1; optional Relation right = 2; optional Expression condition = 3;
    optional int32 type = 4;
  }
  message SetOperation {
    optional Relation left = 1; optional Relation right = 2; optional int32 type = 3;
    optional bool all = 4; optional bool byName = 5; optional bool allowMissingColumns = 6;
  }
  message Sort { optional Relation input = 1; repeated SortOrder order = 2; optional bool global = 3; }
  message Limit { optional Relation input = 1; optional int32 limit = 2; }
  message Aggregate {
    optional Relation input = 1; optional int32 type = 2; repeated Expression keys = 3;
    repeated Expression aggregates = 4;
  }
  message Local { optional bytes data = 1; }
  message ToDF { optional Relation input = 1; repeated string names = 2; }
}

message ExecutePlanRequest {
  optional string sessionId = 1; optional User user = 2; optional Plan plan = 3;
  optional string clientType = 4; optional string operationId = 6;
  optional string serverSessionId = 8;
}
message ExecutePlanResponse {
  optional Batch batch = 2; optional Progress progress = 18;
  message Batch {
    optional int64 rowCount = 1; optional bytes data = 2; optional int64 startOffset = 3;
  }
  message Progress { repeated Stage stages = 1; }
  message Stage { optional int64 bytesRead = 4; }
}

message AnalyzePlanRequest {
  optional string sessionId = 1; optional User user = 2; optional string clientType = 3;
  optional Subject schema = 4; optional Subject explain = 5; optional Empty version = 10;
  optional string serverSessionId = 17;
  message Subject { optional Plan plan = 1; optional int32 mode = 2; }
}
message AnalyzePlanResponse {
  optional Schema schema = 2; optional Text explain = 3; optional Text version = 8;
  optional string serverSessionId = 15;
  message Schema { optional DataType type = 1; }
  message Text { optional string text = 1; }
}

message ConfigRequest {
  optional string sessionId = 1; optional User user = 2; optional Operation operation = 3;
  optional string clientType = 4; optional string serverSessionId = 8;
  message Operation { optional Set set = 1; }
  message Set { repeated Pair pairs = 1; }
}
message ConfigResponse {}

message InterruptRequest {
  optional string sessionId = 1; optional User user = 2; optional string clientType = 3;
  optional int32 type = 4; optional string operationId = 6;
}
message InterruptResponse { repeated string interrupted = 2; }

message ReleaseSessionRequest {
  optional string sessionId = 1; optional User user = 2; optional string clientType = 3;
}
message ReleaseSessionResponse {}

message FetchErrorDetailsRequest {
  optional string sessionId = 1; optional User user = 2; optional string errorId = 3;
  optional string clientType = 4;
}
message FetchErrorDetailsResponse {
  repeated Error errors = 2;
  message Error { optional string message = 2; }
}
message Status {
  repeated Detail details = 3;
  message Detail { optional Info value = 2; }
  message Info { map<string, string> metadata = 3; }
}
`;
