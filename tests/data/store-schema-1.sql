-- A store as version 1 of the schema wrote it. Never edit this: a later version must still open it.
PRAGMA application_id = 0x53434634;
PRAGMA user_version = 1;
PRAGMA foreign_keys=OFF;
BEGIN TRANSACTION;
CREATE TABLE rooms (id INTEGER PRIMARY KEY AUTOINCREMENT, state TEXT NOT NULL) STRICT;
INSERT INTO rooms VALUES(1,'{"game":"checkers","clock":{"seconds":300,"increment":5},"invitation":"R4WE-MH37-GGDX","round":2,"seats":[{"player":"key SHA256:DoMbMuT2He40G5KG+AqfYH9xmJZAb9X0QJWOkLFudrM","name":"ann","given_up":false},{"player":"guest ebf03bab9c2e5eb79fae7ef6449aed86596c4e40239bcf7bf5245dba79747c21","name":"bob","given_up":false}],"moves":"11-15 22-18 ","left_ms":[304999,304999],"draw_offer":"second","ending":null}');
CREATE TABLE chat (
        room INTEGER NOT NULL, number INTEGER NOT NULL, line TEXT NOT NULL, PRIMARY KEY (room, number)
    ) STRICT, WITHOUT ROWID;
INSERT INTO chat VALUES(1,0,'{"name":"ann","spectator":false,"text":"good luck","round":0,"ply":0}');
CREATE TABLE finished_games (
        id INTEGER PRIMARY KEY, room INTEGER NOT NULL, ended_at TEXT NOT NULL, state TEXT NOT NULL
    ) STRICT;
INSERT INTO finished_games VALUES(1,1,'2027-01-02 16:11:38','{"game":"checkers","clock":{"seconds":300,"increment":5},"invitation":"R4WE-MH37-GGDX","round":1,"seats":[{"player":"key SHA256:DoMbMuT2He40G5KG+AqfYH9xmJZAb9X0QJWOkLFudrM","name":"ann","given_up":false},{"player":"guest ebf03bab9c2e5eb79fae7ef6449aed86596c4e40239bcf7bf5245dba79747c21","name":"bob","given_up":false}],"moves":"","left_ms":[299996,300000],"draw_offer":null,"ending":{"winner":"second","reason":"resignation"}}');
DELETE FROM sqlite_sequence;
INSERT INTO sqlite_sequence VALUES('rooms',1);
COMMIT;
