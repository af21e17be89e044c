function area(box) {
  return box.width * box.height;
}

for (let i = 0; i < 80; i++) area({ width: i, height: 2 });
for (let i = 0; i < 15; i++) area({ width: 1e5, height: 1e5 });
