create table product (id bigint primary key, name varchar(255));
