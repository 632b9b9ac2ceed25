-- Version 1 of the schema with its optional fields: dates, addresses and the computer. Never edit this either.
PRAGMA application_id = 0x53434634;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE rooms (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL) STRICT;
INSERT INTO rooms VALUES(1,'{"game":"6","clock":null,"invitation":null,"round":1,"date":"2027-01-04","seats":[{"player":"key SHA256:HNijK/erFZQtmTmdB95VU3K5+G0m35sbn1187o4ZaPA","name":"new","given_up":false,"address":"127.0.0.1"},{"player":"key SHA256:dD9Ds9wFKXaTXh85CLGYo3BEdiwHy6SnDx5k/vOdfAo","name":"old","given_up":false,"address":"127.0.0.1"}],"left_ms":null,"moves":"","draw_offer":null,"ending":null}');
INSERT INTO rooms VALUES(2,'{"game":"6","clock":null,"invitation":"D4PG-6NVV-4X7J","round":1,"date":"2027-01-04","seats":[{"player":"computer","name":"Computer (best)","given_up":false,"computer":"best"},{"player":"guest 5fa0ad78fd19e01c72db44ab3b335368c2095f1bc123f298594f852e40d56693","name":"vera","given_up":false,"address":"127.0.0.1"}],"left_ms":null,"moves":"3 2 2 3 2 ","draw_offer":null,"ending":{"winner":"first","reason":"resignation"}}');
CREATE TABLE chat (
        room INTEGER NOT NULL, number INTEGER NOT NULL, line TEXT NOT NULL, PRIMARY KEY (room, number)
    ) STRICT, WITHOUT ROWID;
CREATE TABLE finished_games (
        id INTEGER PRIMARY KEY, room INTEGER NOT NULL, ended_at TEXT NOT NULL, state TEXT NOT NULL
    ) STRICT;
INSERT INTO finished_games VALUES(1,2,'2027-01-04 13:36:05','{"game":"6","clock":null,"invitation":"D4PG-6NVV-4X7J","round":1,"date":"2027-01-04","seats":[{"player":"computer","name":"Computer (best)","given_up":false,"computer":"best"},{"player":"guest 5fa0ad78fd19e01c72db44ab3b335368c2095f1bc123f298594f852e40d56693","name":"vera","given_up":false}],"left_ms":null,"moves":"3 2 2 3 2 ","draw_offer":null,"ending":{"winner":"first","reason":"resignation"}}');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('rooms',2);
COMMIT;
