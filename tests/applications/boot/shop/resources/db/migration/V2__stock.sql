insert into product values (1, 'teapot'), (2, 'kettle');
